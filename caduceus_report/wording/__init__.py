"""Every sentence that the product says, in every language."""
