"""What people call the fields of a document, in lower case and without spaces."""

SUBJECTS = """game gamename gametitle hotel hotelname restaurant restaurantname film filmtitle
    movie moviename movietitle 游戏 遊戲 游戏名称 遊戲名稱 应用 應用 应用名称 應用名稱
    酒店名称 酒店名稱 餐厅名称 餐廳名稱 电影 電影 电影名称 電影名稱"""
"""Names of the item that say what sort of thing it is."""

NAMES = {
    "text": """text reviewtext reviewbody reviewcontent review fulltext content body commenttext
        comment comments message feedback tweet article articlebody selftext reviews
        评论内容 評論內容 评价内容 評價內容 正文 内容 內容 评论 評論 评价 評價 文本 短评 留言""",
    "id": """id reviewid commentid postid tweetid articleid documentid docid messageid uuid guid
        评论id 評論id 评论编号 評論編號""",
    "title": "title reviewtitle reviewheadline headline subject 标题 標題 评论标题 評論標題",
    "time": """time datetime timestamp date reviewdate reviewtime createdat created createdtime
        createtime publishedat published publisheddate pubdate publishtime postedat
        posted dateposted at unixreviewtime
        时间 時間 评论时间 評論時間 评价时间 評價時間 发布时间 發布時間 發佈時間 发表时间 發表時間
        日期 评论日期 評論日期 发布日期 發布日期 创建时间""",
    "kind": "kind",
    "item": f"""item itemid productid asin sku product productname itemname app appname
        商品 商品名称 商品名稱 产品 產品 产品名称 產品名稱 {SUBJECTS}""",
    "source": "source site platform publisher 来源 來源 平台",
    "url": "url link permalink reviewurl 链接 連結 网址 網址",
    "author": """author authorname username user reviewer reviewername nickname
        作者 用户 用戶 用户名 用戶名 昵称 暱稱 评论者 評論者""",
    "stars": """stars star rating starrating reviewrating ratings overall
        评分 評分 星级 星級 星等 星数 星數 打分""",
    "target": "target",
    "updated": "updated updatedat modified lastmodified editedat 更新时间 更新時間 修改时间",
    "fields": "fields",
    "provenance": "provenance",
}
"""The usual names of each field, the likeliest first."""

RANKED = {
    name: (field, rank) for field, names in NAMES.items() for rank, name in enumerate(names.split())
}
