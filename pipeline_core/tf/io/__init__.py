"""Files, records and the messages in them."""
