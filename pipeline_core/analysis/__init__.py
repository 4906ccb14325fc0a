"""Questions about runs and files: possible outputs, mistakes, mixing at scale, record files."""
