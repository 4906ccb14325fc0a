from pipeline_core.lessons.tfrecord import LESSON
from pipeline_core.ui import lesson_page, migration, shell

shell.ensure()
lesson_page.show(LESSON, migration.show)
