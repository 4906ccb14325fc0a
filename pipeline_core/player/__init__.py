"""From a request to the data that the browser's component draws. `screen.answer` is the way in."""
