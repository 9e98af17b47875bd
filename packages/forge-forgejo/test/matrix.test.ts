import { matrix } from "@x/forge-suite";
import { giteaAdapter } from "./adapter.js";

matrix({
  ...giteaAdapter,
  needs: {
    "events.json": ["reviews.json"],
    "review-comments.json": ["reviews.json"],
    "statuses.json": ["pull.json"],
  },
  believesEmpty: {
    "events.json": "when new",
    "labels.json": "when new",
    "milestones.json": "when new",
    "releases.json": "always",
  },
});
