# Compiled as it is: on small columns, these calls are most of the time.
