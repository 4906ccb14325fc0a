"""Searches through a program's schedules: what else could it print, and could it print this?"""
