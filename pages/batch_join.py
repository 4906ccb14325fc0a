from pipeline_core.lessons.batch_join import LESSON
from pipeline_core.ui import four_ways_section, lesson_page, shell

shell.ensure()
lesson_page.show(LESSON, four_ways_section.show)
