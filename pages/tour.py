from pipeline_core.lessons.tour import LESSON
from pipeline_core.ui import lesson_page, shell

shell.ensure()
lesson_page.show(LESSON)
