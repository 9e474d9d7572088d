"""Where the other services are, and how long to wait for them."""

GITHUB_URL = "https://api.github.com"
STRIPE_URL = "https://api.stripe.com/v1"
TIMEOUT_SECONDS = 10
