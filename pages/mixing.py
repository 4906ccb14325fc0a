from pipeline_core.ui import mixing_page, shell

shell.ensure()
mixing_page.show()
