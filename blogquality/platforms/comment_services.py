"""Services that run the comments of a blog made with any engine."""

COMMENT_SERVICES = {
    "giscus": ("giscus.app/client.js",),
    "utterances": ("utteranc.es/client.js",),
    "gitalk": ("new Gitalk(", 'id="gitalk-container"'),
    "gitment": ("new Gitment(",),
    "valine": ("new Valine(", 'id="vcomments"', "Valine.min.js"),
    "waline": ("Waline.init(", "@waline/client", "new Waline("),
    "twikoo": ("twikoo.init(",),
    "artalk": ("Artalk.init(",),
    "disqus": ("disqus.com/embed.js", "disqus.com/count.js", 'id="disqus_thread"'),
    "commento": ("/commento.js", "/comentario.js"),
    "isso": ("data-isso",),
    "remark42": ("remark_config",),
    "cusdis": ("cusdis_thread",),
    "hyvor": ("talk.hyvor.com",),
    "livere": ("cdn-city.livere.com",),
    "changyan": ("changyan.sohu.com",),
    "duoshuo": ('class="ds-thread"',),
    "facebook": ('class="fb-comments"',),
    "intensedebate": ("intensedebate.com/js",),
}
"""What each one's embed leaves in a page. Bare names would match themes' unused settings."""
