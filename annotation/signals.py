"""The one way in which this app tells the rest of the program anything."""

from django.dispatch import Signal

# Sent with `crowd_id` when a verdict has changed or questions are running out. It is sent while a
# participant waits, so a receiver should only queue a job.
crowd_changed = Signal()


def announce(crowd_id: int) -> None:
    crowd_changed.send(sender=None, crowd_id=crowd_id)
