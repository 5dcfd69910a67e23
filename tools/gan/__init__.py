"""Train the GAN and the CNN whose weights ship in `rmt_utils.gan`."""
