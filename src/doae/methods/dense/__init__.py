"""The paper's stack of dense layers, and its family."""
