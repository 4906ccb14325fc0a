"""What a visitor's TFRecord files hold."""
