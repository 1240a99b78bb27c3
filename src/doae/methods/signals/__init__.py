"""What every method learns of the signals: scale, time scale and scores."""
