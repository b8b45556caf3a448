"""All that is Redis: settings, keys, envelopes and the partition engine."""
