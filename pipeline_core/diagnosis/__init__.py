"""What a run shows about its program: may the output vary, and what went wrong, and why?"""
