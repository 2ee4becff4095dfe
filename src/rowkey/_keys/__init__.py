"""What a key is (`KeyType`), where new ones come from (`KeySource`), and the table of kinds."""
