"""Generated paintings and photos. Recognition never imports this."""
