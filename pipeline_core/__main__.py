from pipeline_core.cli import main

main()
