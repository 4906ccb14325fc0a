from pipeline_core.ui import playground_page, shell

shell.ensure()
playground_page.show()
