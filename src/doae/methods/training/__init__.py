"""What the methods that use gradient descent share."""
