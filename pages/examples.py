from pipeline_core.ui import examples_page, shell

shell.ensure()
examples_page.show()
