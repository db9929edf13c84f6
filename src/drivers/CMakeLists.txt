# The built-in drivers.
