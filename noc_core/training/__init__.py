"""Map and reduce functions, and the driver that chains them."""
