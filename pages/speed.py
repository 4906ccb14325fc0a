from pipeline_core.lessons.speed import LESSON
from pipeline_core.ui import lesson_page, shell

shell.ensure()
lesson_page.show(LESSON)
