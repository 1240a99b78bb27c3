"""What the methods that use gradient descent share: cost terms, the weights α, and the loop."""
