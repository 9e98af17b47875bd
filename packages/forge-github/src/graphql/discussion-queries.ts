const POST = "id body createdAt updatedAt lastEditedAt authorAssociation author { __typename login }";
const COMMENT = `${POST} url isAnswer isMinimized minimizedReason deletedAt upvoteCount`;
const PAGE_INFO = "pageInfo { hasNextPage endCursor }";
const REPLIES = `${PAGE_INFO} nodes { ${COMMENT} }`;
const COMMENTS = `${PAGE_INFO} nodes { ${COMMENT} replies(first: 20) { ${REPLIES} } }`;
const FIELDS = `
  ${POST} number title url closed closedAt stateReason locked upvoteCount
  answerChosenAt answerChosenBy { __typename login } answer { id }
  category { name slug isAnswerable }
  labels(first: 100) { nodes { name color } }
  poll { question options(first: 20) { nodes { option totalVoteCount } } }`;

export const DISCUSSIONS = `query Discussions(
  $owner: String!, $name: String!, $order: DiscussionOrderField!, $first: Int!, $after: String, $withComments: Boolean!
) { repository(owner: $owner, name: $name) {
  discussions(first: $first, after: $after, orderBy: { field: $order, direction: DESC }) {
    ${PAGE_INFO}
    nodes { ${FIELDS} comments(first: 30) @include(if: $withComments) { ${COMMENTS} } }
  }
} }`;

export const DISCUSSION = `query Discussion($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { hasDiscussionsEnabled discussion(number: $number) { ${FIELDS} } }
}`;

export const MORE_COMMENTS = `query MoreComments($id: ID!, $first: Int!, $after: String) {
  node(id: $id) { ... on Discussion { comments(first: $first, after: $after) { ${COMMENTS} } } }
}`;

export const MORE_REPLIES = `query MoreReplies($id: ID!, $first: Int!, $after: String) {
  node(id: $id) { ... on DiscussionComment { replies(first: $first, after: $after) { ${REPLIES} } } }
}`;
