"""From a View to files: pictures, animations, offline pages and a static site."""
