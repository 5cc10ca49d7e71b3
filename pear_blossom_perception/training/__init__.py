"""Data sets, augmentation, the loss, the training loop and export."""
