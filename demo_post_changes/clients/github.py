import settings
from auth import BearerTokenAuth
from clients import describe_request


class GitHubClient:
    def __init__(self, auth: BearerTokenAuth) -> None:
        self.auth = auth

    def get_repo(self, owner: str, repo: str) -> dict[str, object]:
        url = f"{settings.GITHUB_URL}/repos/{owner}/{repo}"
        return {"full_name": f"{owner}/{repo}", "request": describe_request(url, self.auth.headers())}
