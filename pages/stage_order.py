from pipeline_core.lessons.stage_order import LESSON
from pipeline_core.ui import lesson_page, shell

shell.ensure()
lesson_page.show(LESSON)
