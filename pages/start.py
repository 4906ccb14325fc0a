from pipeline_core.ui import shell, start_page

shell.ensure()
start_page.show()
