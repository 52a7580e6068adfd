export const language = localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");

const CHINESE = new Map(Object.entries({
  // Pages and actions
  ask: "提问", documents: "文件", reviews: "复核", trace: "追溯", admin: "管理", dark: "深色", light: "浅色",
  "sign in": "登录", "sign out": "退出", close: "关闭", cancel: "取消", send: "提交", save: "保存", add: "添加",
  remove: "删除", create: "创建", revoke: "吊销", withdraw: "撤回", correct: "更正", approve: "批准", reject: "驳回",
  copy: "复制", export: "导出 Excel", download: "下载原件", "mark as wrong": "标记为错误", "new conversation": "新对话",
  filter: "筛选", newer: "上一页", older: "下一页",
  // Labels
  key: "密钥", keys: "密钥", question: "问题", questions: "问题数", "as of": "截至", sources: "来源", input: "输入",
  value: "数值", formula: "公式", chart: "图表", table: "数据表", date: "日期", "p.": "页", company: "公司", subject: "指标",
  period: "期间", label: "项目", document: "文件", published: "发布日期", state: "状态", edition: "读取版次",
  versions: "版本", supersedes: "取代", public: "公开", comment: "意见", "right answer": "正确答案", deadline: "期限",
  route: "路由", purpose: "用途", model: "模型", tokens: "词元", name: "名称", role: "角色", expires: "到期", aliases: "别名",
  median: "中位耗时", p95: "P95 耗时", "marked wrong": "被标记错误",
  companies: "公司名录", tickers: "证券代码", rename: "改名", "new name": "新名称", merge: "合并", into: "并入", "split off": "拆分出",
  "left out": "未纳入", kind: "类型", standing: "性质", draft: "草稿", final: "定稿", "in doubt": "待确认", "published (assumed)": "发布日期（推定）",
  // Kinds of document
  annual: "年度报告", interim: "半年度报告", quarterly: "季度报告", summary: "摘要", earnings: "业绩公告", correction: "更正公告",
  announcement: "公告", prospectus: "招股说明书", transcript: "电话会议纪要", research: "研究报告", qa: "问答记录", other: "其他",
  // Roles and agents
  asker: "提问者", reviewer: "复核人", intake: "受理", router: "路由", retriever: "检索", planner: "规划",
  calculator: "计算", writer: "撰写", checker: "核对", compliance: "合规", supervisor: "调度", arbiter: "仲裁",
  analyst: "分析", verifier: "审校", risk: "风险",
  // Routes and states
  fact: "查数", calculation: "计算", comparison: "对比", trend: "趋势", passage: "原文", report: "报告", refuse: "拒答",
  chat: "寒暄", clarify: "待澄清", answered: "已回答", running: "进行中", evidence_only: "仅原文", not_found: "未找到",
  refused: "已拒绝", pending_review: "待复核", waiting_review: "待复核", failed: "失败", discarded: "已作废",
  staged: "读取中", waiting: "排队中", effective: "已生效", withdrawn: "已撤回", erased: "已清除", revoked: "已吊销", broken: "合计不符",
  "doubt-scale": "单位存疑", "doubt-scan": "识别待核",
  compliance_veto: "合规否决", evidence_unopenable: "证据无法打开", rejected_twice: "两次未通过", needs_approval: "需要批准",
  promised_return: "承诺收益", recommendation: "投资建议", inside_information: "内幕信息", forward_looking: "前瞻性陈述",
  past_performance: "过往业绩", risk_veto: "风控否决", risk_recheck: "风险重检", no_consensus: "未达成共识", not_deliberated: "未经合议",
  // Sentences
  "Every figure, tied to its source.": "每个数字，都有出处。",
  "An admin can make you a key.": "请向管理员索取密钥。",
  "Ask about a figure, a ratio or a disclosure": "询问某个数字、比率或披露事项",
  "Click any figure in an answer to see its cell or its formula.": "点击答案中的任一数字，即可查看其单元格或公式。",
  "Copied, with sources.": "已连同来源一并复制。",
  "Thank you. It is on record.": "谢谢，已记录。",
  "No documents yet.": "还没有文件。",
  "Drop files here, or choose them": "将文件拖到此处，或点击选择",
  "Pages that could not be read": "未能读取的页",
  "Past answers that this affects": "受影响的历史答案",
  "In doubt, for an admin to settle": "尚不确定，请管理员确认",
  "Keys pinned to either will read both. Merge them?": "绑定任一公司的密钥此后都能读取两者的公开文件。确定合并吗？",
  "{n} ahead": "前面还有 {n} 份",
  "None.": "无。",
  "It will answer nothing new. Withdraw it?": "撤回后不再用于新的回答。确定撤回吗？",
  "What the page prints": "页面上印的数字",
  "Sums that foot": "核对相符的合计",
  "Nothing waits for review.": "没有待复核的答案。",
  "This is your own request. Another reviewer must decide.": "这是您本人的请求，须由其他复核人决定。",
  "Open in the Temporal UI": "在 Temporal 界面中打开",
  "Not shown: it was not released.": "未放行，不予显示。",
  "Copy it now. It cannot be shown again.": "请立即复制，之后无法再次查看。",
  "Rejected. The asker does not get it.": "已驳回，不会发给提问者。",
  "Approved. It is being checked once more.": "已批准，正在做最后核对。",
  "Approved and released.": "已批准并放行。",
  "Approved, but not released.": "已批准，但未放行。",
  "This tab’s session has ended, or another tab signed in with another key. Nothing more was done.": "本页的会话已结束，或其他页面已用另一密钥登录。此后的操作均未生效。",
  "Someone has changed this document since you opened it. Nothing was saved; this is how it stands now.": "该文件在您打开后已被他人修改，本次未保存。以下是其当前状态。",
  "It is private, so keys pinned to the company get neither the figures that it corrects nor its own. Make it public once it is published.": "该文件未公开：绑定该公司的密钥既得不到被更正的数字，也得不到更正后的数字。正式披露后请设为公开。",
  "Revoke this key?": "确定吊销此密钥吗？",
  "Questions in the last 30 days": "近 30 天的问题",
}));

const ENGLISH = new Map(Object.entries({ "p.": "p.", p95: "p95", export: "Export to Excel", broken: "Does not foot",
  "doubt-scale": "Unit in doubt", "doubt-scan": "Scan not borne out" }));

export const t = (key) =>
  (language === "zh" ? CHINESE : ENGLISH).get(key) ?? key.charAt(0).toUpperCase() + key.slice(1).replaceAll("_", " ");
