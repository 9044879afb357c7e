"""What notices say, in English and in Chinese."""

from typing import Literal

Language = Literal["en", "zh"]

SENTENCES = {
    "title.firing": ("Alert: {topic}", "告警：{topic}"),
    "title.escalated": ("Escalated: {topic}", "告警升级：{topic}"),
    "title.recovered": ("Recovered: {topic}", "已恢复：{topic}"),
    "title.faded": ("Rise over: {topic}", "已回落：{topic}"),
    "title.new normal": ("The new normal: {topic}", "已成新常态：{topic}"),
    "title.reset": ("Baseline reset: {topic}", "基线已重置：{topic}"),
    "title.withdrawn": ("Withdrawn: {topic}", "已撤回：{topic}"),
    "title.expired": ("Expired: {topic}", "已过期：{topic}"),
    "opinion": ("Opinion of {topic}", "「{topic}」的口碑"),
    "opinion.all": ("Overall opinion", "整体口碑"),
    "opinion.item": ("Opinion of {subject} in {topic}", "「{topic}」中「{subject}」的口碑"),
    "volume": ("Volume on {topic}", "「{topic}」的声量"),
    "volume.all": ("Volume", "整体声量"),
    "opinion.pinned": ("Opinion of the theme “{theme}”{within}", "{within}主题“{theme}”的口碑"),
    "volume.pinned": ("Volume on the theme “{theme}”{within}", "{within}主题“{theme}”的声量"),
    "pinned.topic": (" in {topic}", "「{topic}」中"),
    "unnamed": ("the unnamed source", "未命名的来源"),
    "down": ("{what} fell. {change}, {range}.", "{what}下滑。{change}，{range}。"),
    "up": ("{what} rose. {change}, {range}.", "{what}上升。{change}，{range}。"),
    "down.further": (
        " It has got worse, and is now {level}, {range}.",
        "此后进一步恶化，目前{level}，{range}。",
    ),
    "up.further": (
        " It has got better still, and is now {level}, {range}.",
        "此后进一步好转，目前{level}，{range}。",
    ),
    "down.recovered": (
        "{what} has recovered from its fall of {since}.",
        "{what}已从 {since} 开始的下滑中恢复。",
    ),
    "up.faded": ("{what} has lost its rise of {since}.", "{what}自 {since} 开始的上升已经回落。"),
    "down.new normal": (
        "{what} has shown no recovery from its fall of {since}, so this level is its baseline now.",
        "{what}自 {since} 下滑后未见恢复，今后以当前水平为基线。",
    ),
    "up.new normal": (
        "{what} has kept its rise of {since}, so this level is its baseline now.",
        "{what}自 {since} 上升后一直保持，今后以当前水平为基线。",
    ),
    "now": (
        " It is {level}, {range}, against {usual} at first.",
        "目前{level}，{range}；起初{usual}。",
    ),
    "range": (
        "over {documents:,} documents from {since} to {until}",
        "基于 {since} 至 {until} 的 {documents:,} 篇文档",
    ),
    "since": ("since {since}", "始于 {since}"),
    "change.negative": (
        "The negative share went from {:.0%} {way} {:.0%}",
        "负面占比从 {:.0%} {way} {:.0%}",
    ),
    "change.positive": (
        "The positive share went from {:.0%} {way} {:.0%}",
        "正面占比从 {:.0%} {way} {:.0%}",
    ),
    "change.stars": (" and the stars from {:.1f} to {:.1f}", "，评分从 {:.1f} 星变为 {:.1f} 星"),
    "way.up": ("up to", "升至"),
    "way.down": ("down to", "降至"),
    "level.negative": ("{:.0%} negative", "负面占比为 {:.0%}"),
    "level.positive": ("{:.0%} positive", "正面占比为 {:.0%}"),
    "level.stars": (" with {:.1f} stars", "，评分为 {:.1f} 星"),
    "surge": (
        "{what} surged: {documents:,} documents from {since} to {until}. "
        "A busy {period} has {usual:,}.",
        "{what}激增：{since} 至 {until} 共 {documents:,} 篇文档，"
        "而平时繁忙的{period}为 {usual:,} 篇。",
    ),
    "surge.faded": (
        "{what} is back to usual after its surge of {since}.",
        "{what}在 {since} 激增后已回到平时水平。",
    ),
    "surge.new normal": (
        "{what} has stayed high since its surge of {since}.",
        "{what}自 {since} 激增后一直处于高位。",
    ),
    "hour": ("hour", "一小时"),
    "day": ("day", "一天"),
    "silence": (
        "Nothing has come from {what} since {since}. Its longest usual gap is {gap}.",
        "自 {since} 起没有收到 {what} 的数据，平时最长间隔为 {gap}。",
    ),
    "silence.recovered": (
        "Documents are coming from {what} again, after a silence that began at {since}.",
        "{what} 自 {since} 中断后已恢复发送数据。",
    ),
    "silence.new normal": (
        "Nothing has come from {what} since {since}, and it is no longer expected.",
        "自 {since} 起一直没有收到 {what} 的数据，今后不再等待。",
    ),
    "source": (
        "The source {what} has given nothing that can be read since {since}: {reason}.",
        "数据源 {what} 自 {since} 起无法读取：{reason}。",
    ),
    "source.recovered": ("The source {what} is being read again.", "数据源 {what} 已恢复读取。"),
    "source.withdrawn": (
        "The source {what} has been paused or removed.",
        "数据源 {what} 已暂停或移除。",
    ),
    "theme": (
        "A new complaint{what}{name}: {documents:,} of the {among:,} complaints from {since} to "
        "{until}, against {usual:,} of the {earlier:,} before.",
        "{what}出现新的抱怨{name}：{since} 至 {until} 的 {among:,} 条抱怨中有 {documents:,} 条，"
        "而此前的 {earlier:,} 条中只有 {usual:,} 条。",
    ),
    "theme.faded": (
        "The complaint{what}{name} that began at {since} has died down.",
        "{what}始于 {since} 的抱怨{name}已平息。",
    ),
    "theme.new normal": (
        "The complaint{what}{name} that began at {since} has stayed common.",
        "{what}始于 {since} 的抱怨{name}仍然常见。",
    ),
    "theme.topic": (" about {topic}", "「{topic}」"),
    "theme.named": (" (“{theme}”)", "“{theme}”"),
    "hours": ("{:.1f} hours", "{:.1f} 小时"),
    "minutes": ("{:.0f} min", "{:.0f} 分钟"),
    "mention": ("{topic} was mentioned at {since}.", "「{topic}」于 {since} 被提及。"),
    "mention.last": (
        " Further mentions in this hour raise no alert.",
        "本小时内的后续提及不再告警。",
    ),
    "reset": (
        "{what} is now judged by another model or definition, so the alert of {since} is closed.",
        "{what}已改用新的模型或定义，{since} 的告警随之关闭。",
    ),
    "withdrawn": (
        "{what} did not change at {since} after all, by its documents as they are now.",
        "按现有文档重新计算，{what}在 {since} 并无变化，告警撤回。",
    ),
    "items": ("Items: {}", "商品：{}"),
    "sources": ("Sources: {}", "来源：{}"),
    "phrases": ("Key phrases: {}", "关键词：{}"),
    "open": ("Open in Windvane", "在 Windvane 中查看"),
    "comma": (", ", "、"),
    "space": (" ", ""),
    "digest.daily": ("Windvane daily digest, {}", "Windvane 日报，{}"),
    "digest.weekly": ("Windvane weekly digest, {}", "Windvane 周报，{}"),
    "digest.dates": ("{} to {}", "{} 至 {}"),
    "digest.empty": ("No documents.", "没有文档。"),
    "digest.documents": ("{}: {:,} documents (was {:,})", "{}：{:,} 篇文档（上期 {:,}）"),
    "digest.balance": (", balance {:+.0f}", "，净好评度 {:+.0f}"),
    "digest.was": (" (was {:+.0f})", "（上期 {:+.0f}）"),
    "digest.rise": (", a clear rise.", "，明显上升。"),
    "digest.fall": (", a clear fall.", "，明显下滑。"),
    "digest.theme": ("Theme of {:,} of them: “{}”", "其中 {:,} 篇谈到：“{}”"),
    "digest.steady": (".", "。"),
    "test": ("This is a test, with invented figures. ", "这是一条测试消息，数字均为虚构。"),
}


def say(language: Language, key: str, /, *values: object, **named: object) -> str:
    """
    >>> say("zh", "minutes", 5)
    '5 分钟'
    """
    return SENTENCES[key][language == "zh"].format(*values, **named)
