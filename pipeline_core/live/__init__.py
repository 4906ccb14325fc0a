"""The live site: a folder of files in which the browser runs this package, under Pyodide."""
