"""The participant's URLs. Each view reads the request, calls one service and answers."""
