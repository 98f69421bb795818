"""What the console and `report --html` share: templates, style, tables and charts."""
