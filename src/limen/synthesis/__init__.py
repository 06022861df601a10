"""From a Boolean specification to a network of threshold units."""
