"""The networks that only judge findings, and how their word is combined with the encoder's."""
