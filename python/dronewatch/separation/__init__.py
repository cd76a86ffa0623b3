"""From a frame to its emitters: flatten the noise, find bursts, group them, cut out views."""
