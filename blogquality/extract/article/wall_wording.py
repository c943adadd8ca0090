"""What walls say, in the languages that blogs are mostly written in."""

import re

_POST = r"(?:post|article|story|content|entry|essay|piece|issue|page|newsletter|episode)"
_WHO = r"(?:subscribers|members|patrons|supporters|(?:registered|logged.in) (?:users|readers))"
_READ_ON = (
    r"(?:(?:keep|continue) reading|read on\b|(?:read|see|view|access|unlock|get)"
    rf" (?:the rest|(?:the|this) (?:(?:full|whole|entire|complete|premium) )?{_POST})\b)"
)
_GET_IN = r"(?:subscri|sign.?(?:in|up)|log(?:ged)?.?in|register|upgrade|join|member|account|patron)"
_WORDINGS = (
    rf"(?:^|[.!] )\W*(?:sorry\W+(?:but )?)?(?:this|the (?:rest|remainder|full))\b"
    rf"(?: of th\w+)?(?: \w+)? {_POST} is (?:(?:only|available|reserved|exclusive(?:ly)?"
    rf"|restricted|visible|accessible) ){{0,3}}(?:for|to) (?:[\w,-]+ ){{0,4}}{_WHO}",
    rf"^\W*the rest is (?:only )?for (?:\w+ )?{_WHO}",
    rf"{_GET_IN}[^.!?]{{0,60}} to {_READ_ON}",
    rf"to {_READ_ON}[^.!?]{{0,60}}{_GET_IN}",
    r"(?:keep|continue) reading with a[^.!?]{0,30}(?:trial|subscription|membership|account)",
    rf"unlock (?:the rest|(?:the|this) (?:full )?{_POST})\b|end of (?:the|this|your) free preview",
    rf"made this {_POST} available to [^.!?]{{0,30}}members only",
    r"(?:dieser (?:beitrag|artikel|inhalt|text)|der rest)[^.!?]{0,40}"
    r"(?:nur|exklusiv|ausschließlich)[^.!?]{0,30}(?:abonnent|mitglied|unterstützer)",
    r"(?:abonn|anmeld|melde|registrier|mitglied|einlogg)[^.!?]{0,60}weiter(?:zu)?lesen"
    r"|weiterlesen mit|um (?:weiterzulesen|den (?:ganzen|vollständigen) (?:artikel|beitrag))",
    r"(?:article|contenu|billet|suite|publication)[^.!?]{0,30}réservée? aux (?:abonné|membre)"
    r"|(?:abonnez|connectez|inscrivez)-vous pour (?:lire la suite|continuer)",
    r"(?:artículo|contenido|entrada|publicación|resto|artigo|conteúdo|post)[^.!?]{0,30}"
    r"(?:s[oó]lo|exclusiv[oa]|apenas|somente) para"
    r" (?:suscriptores|miembros|socios|assinantes|membros)"
    r"|(?:suscríbete|inicia sesión|regístrate|assine)[^.!?]{0,30}para (?:seguir|continuar) le[yn]",
    r"(?:articolo|contenuto|post)[^.!?]{0,30}riservato a(?:gli|i) (?:abbonat|iscritt|membr)"
    r"|(?:abbonati|accedi|iscriviti) per continuare a leggere",
    r"(?:artikel|bericht)[^.!?]{0,20}(?:alleen|exclusief)[^.!?]{0,30}(?:abonnees|leden)"
    r"|om verder te lezen",
    r"(?:endast|bara|kun) f[öo]r (?:\w+ )?(?:prenumeranter|abonnenter|medlemm[ae]r)",
    r"tylko dla (?:\w+ )?(?:subskrybentów|prenumeratorów|zalogowanych)",
    r"только (?:для )?(?:\w+ )?(?:подписчик|участник|зарегистрированн)"
    r"|чтобы (?:продолжить чтение|читать дальше|дочитать)",
    r"(?:会员|會員|订阅者|訂閱者|付费|付費|登录|登入)后?.{0,6}(?:可见|可見|(?:继续|繼續)?(?:阅读|閱讀)全文)"
    r"|(?:仅限|僅限).{0,4}(?:会员|會員|订阅|訂閱)",
    r"この続き(?:をみるには|を読むには|は)|続きを読むには|(?:記事|投稿|コンテンツ)は.{0,8}(?:会員|購読者)限定",
    r"(?:구독자|회원|멤버십) ?전용",
    r"(?:مخصوص|ویژه|فقط برای) (?:اعضا|مشترک)",
)
WITHHOLDS = re.compile("|".join(_WORDINGS), re.I)
"""Says that the rest of this very post is kept back."""
ABOUT_COMMENTS = re.compile(
    r"^\W*(?:\w+ ){0,6}(?:comment|kommentar|comentar|коммент|discussion)"
    r"|^.{0,12}(?:评论|コメント)",
    re.I,
)
"""The start of a wall that only keeps the comments back."""
ACTION = re.compile(
    rf"{_GET_IN}|\bpay|\bbuy|purchase|checkout|pricing|\bplans?\b|unlock|trial|portal|\babo|abbon"
    r"|anmeld|einlogg|mitglied|connect|connex|suscr[ií]b|sesión|assin|accedi|inlog|prenumer|logga"
    r"|zalog|подпис|войти|войдите|登录|登入|订阅|訂閱|ログイン|登録|購入|구독|로그인|ورود|عضویت",
    re.I,
)
"""In the label or the URL of a link that leads past a wall."""
