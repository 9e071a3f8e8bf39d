"""What every request passes through: limits, origins, bodies, errors and the access log."""
