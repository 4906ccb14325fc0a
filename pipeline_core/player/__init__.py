"""From a link to the data that the browser's player draws."""
