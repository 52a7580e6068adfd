"""WeCom customer service (微信客服): its cipher, its API, and what fits in its messages."""
