#!/usr/bin/env python3
"""Cuts GitHub's OpenAPI description down to the operations that ruletrial calls.

    npm pack @octokit/openapi@24.0.0
    tar xzf octokit-openapi-24.0.0.tgz package/generated/api.github.com.json
    python3 cut.py package/generated/api.github.com.json > api.github.com.json

Schemas are kept as they are, less their prose and examples.
"""
import json
import sys

REPO = "/repos/{owner}/{repo}"
OPERATIONS = {
    "/user": ["get"],
    REPO + "/collaborators/{username}/permission": ["get"],
    REPO + "/commits/{ref}": ["get"],
    REPO + "/compare/{basehead}": ["get"],
    REPO + "/git/blobs/{file_sha}": ["get"],
    REPO + "/git/commits/{commit_sha}": ["get"],
    REPO + "/git/trees/{tree_sha}": ["get"],
    REPO + "/issues/comments/{comment_id}": ["patch"],
    REPO + "/issues/{issue_number}/comments": ["get", "post"],
    REPO + "/pulls/comments/{comment_id}": ["patch"],
    REPO + "/pulls/{pull_number}": ["get"],
    REPO + "/pulls/{pull_number}/comments": ["get"],
    REPO + "/pulls/{pull_number}/files": ["get"],
    REPO + "/pulls/{pull_number}/reviews": ["get", "post"],
    REPO + "/pulls/{pull_number}/reviews/{review_id}": ["put"],
}
PROSE = {"description", "summary", "example", "examples", "externalDocs", "tags"}


def cut(node, full, components, names=False):
    """Copies node without prose, and what it refers to into components.

    With names, node's keys are property names, which may look like prose.
    """
    if isinstance(node, list):
        return [cut(item, full, components) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        if name not in components.setdefault(kind, {}):
            components[kind][name] = None
            components[kind][name] = cut(full["components"][kind][name], full, components)
    return {
        key: cut(value, full, components, key == "properties" and not names)
        for key, value in node.items()
        if names or not (key in PROSE or key.startswith("x-"))
    }


def main():
    with open(sys.argv[1], encoding="utf-8") as f:
        full = json.load(f)
    components = {}
    paths = {
        path: {method: cut(full["paths"][path][method], full, components) for method in methods}
        for path, methods in OPERATIONS.items()
    }
    subset = {"openapi": full["openapi"], "info": full["info"], "paths": paths, "components": components}
    print(json.dumps(subset, sort_keys=True, separators=(",", ":")))


if __name__ == "__main__":
    main()
