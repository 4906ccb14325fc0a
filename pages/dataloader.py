from pipeline_core.ui import page, shell

shell.ensure()
page.show("dataloader")
