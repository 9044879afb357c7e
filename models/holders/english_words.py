"""The closed word lists of the English rules, in lower case. Nouns are in the singular."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


TITLES = _words("""
    mr mrs ms miss dr doctor prof professor sir dame lord lady rev reverend sen senator rep
    representative gov governor gen general lt col sgt capt president mayor judge justice secretary
    minister chancellor speaker leader chairman chairwoman chair spokesman spokeswoman spokesperson
    ceo cfo cto chief executive officer director manager commissioner congressman congresswoman
    councillor councilman councilwoman ambassador attorney premier founder organiser organizer
    customer engineer resident owner activist campaigner lawyer scientist reporter journalist
    columnist reviewer teacher student nurse driver shopkeeper farmer designer inspector detective
    consultant treasurer deputy principal lawmaker legislator councilor prosecutor mp author
    democrat republican coach analyst economist candidate nominee adviser advisor strategist
    researcher editor anchor host actor actress pastor pollster correspondent commentator
    moderator reps sens msp mep
    billionaire businessman businesswoman historian contributor producer co-founder filmmaker icon
""")
"""They stand before a name, and are no part of it."""

RELATIVE = _words("""
    member candidate leader delegate aide ally rival organiser organizer lawyer attorney adviser
    advisor friend group organisation organization agent official executive staffer director
""")
"""Even in the plural they need a word to say whose they are: "union leaders"."""

_OTHER_PEOPLE = _words("""
    critic expert authority voter supporter opponent protester demonstrator observer investigator
    regulator investor shareholder trader user consumer shopper buyer client fan worker employee
    parent patient passenger witness victim survivor neighbour neighbor citizen local advocate
    backer conservative liberal progressive independent politician pundit policymaker diplomat donor
    respondent reader viewer player scholar academic union retailer manufacturer developer veteran
    immigrant evangelical insider sceptic skeptic plaintiff defendant tenant commuter business
    christian muslim latino hispanic
""")
PEOPLE = TITLES | RELATIVE | _OTHER_PEOPLE
"""In the plural they are a class whose opinion counts together: "critics", "young voters"."""
CLASSES = _words("police women men")

VOICES = _words("""
    spokesman spokeswoman spokesperson spokesmen spokespeople representative rep campaign
    administration team office aide official executive ceo cfo chairman chairwoman chair president
    founder co-founder lawyer attorney adviser advisor manager secretary staff staffer board
    government management
""")
"""They speak for whomever they belong to: "Acme's lawyer"."""

FINDINGS = _words("poll survey study report analysis index average investigation editorial")
"""They are cited under their maker's name: "a Gallup poll"."""
WRITINGS = FINDINGS | _words("""
    statement release letter email memo lawsuit suit complaint filing ad article story tweet post
    document data figure record result video speech remark website site reporting review polling
    research
""")
"""What they say is said by their owner: "a statement from Acme"."""

THINGS = WRITINGS | _words("""
    company firm group source state party network text version headline law bill rule plan q photo
    man woman person people guy crowd footage update note video watch breaking related exclusive
    opinion image caption abstract question answer court county city wife husband
""")
"""Alone they name nobody, even with a capital."""

QUANTITIES = _words("""
    some many most several few all both one two three four five six seven eight nine ten dozen
    hundred thousand million half percent majority number lot more fewer nearly almost about
    virtually multiple various numerous other another any much no every each handful couple least
    same
""")
QUALITIES = _words("""
    new recent latest early earlier previous former current top senior leading key major prominent
    internal public national federal official presidential press chief vice deputy general own
    opinion exit court leaked unnamed anonymous elected local legal personal tracking
""")
"""They begin many a sentence, and no name."""

BODIES = _words("""
    inc corp co ltd plc llc company group bank university college institute center centre dept
    department ministry office agency council committee commission association union party house
    news times post journal press police government court board foundation society senate congress
    organization organisation administration campaign service authority motors airlines research
    fund bureau staff management poll study report hotel city state states national today chamber
    league federation alliance network magazine radio herald tribune daily pac media division
    command
""")
"""A name with one of them in it is no person's."""
LEGAL_FORMS = _words("inc corp ltd plc llc")
FIRMS = _words("""
    company firm corporation retailer airline carmaker automaker drugmaker maker manufacturer giant
    lender insurer startup
""")
"""After "the" they stand for a firm that has been named."""

PAPERS = _words("""
    hill sun star nation week economist independent observer intercept verge conversation register
""")
"""They need their article: The Hill is not Ana Hill, nor The Economist any economist."""

PLACES = _words("""
    africa america asia europe eu uk us usa argentina australia austria bangladesh belgium brazil
    britain canada chile china colombia denmark egypt england finland france germany greece india
    indonesia iran iraq ireland israel italy japan kenya korea malaysia mexico netherlands nigeria
    norway pakistan philippines poland portugal russia scotland singapore spain sweden switzerland
    taiwan thailand turkey ukraine vietnam wales
    alabama alaska arizona arkansas california carolina colorado connecticut dakota delaware florida
    georgia hawaii idaho illinois indiana iowa kansas kentucky louisiana maine maryland
    massachusetts michigan minnesota mississippi missouri montana nebraska nevada ohio oklahoma
    oregon pennsylvania tennessee texas utah vermont virginia washington wisconsin wyoming
    amsterdam angeles atlanta beijing berlin birmingham boston brussels chicago dallas delhi detroit
    dubai dublin edinburgh francisco frankfurt glasgow houston kong leeds liverpool london madrid
    manchester miami moscow mumbai paris rome seattle seoul shanghai shenzhen sydney taipei tokyo
    toronto
    american asian australian brazilian british canadian chinese dutch european french german indian
    irish italian japanese korean mexican russian scottish spanish swiss
    county province island islands valley street avenue river coast
""")
"""The last word of a common place's name, and its adjective. Such a name is not "the company"."""

DAYS = _words("monday tuesday wednesday thursday friday saturday sunday")
DATES = DAYS | _words("""
    january february march july september october november december feb aug sept oct nov dec
""")
"""Without the months that are also given names."""

PRONOUNS = _words("""
    he she they it him her his hers their its them who whom whose which that this these those one
    both each either neither all some many most few several others other another someone somebody
    anyone everyone nobody none no there what i we you
""")
OPENERS = _words("""
    the a an but and even also this that these those his her their its my our your if when while as
    only of on in at to with outside under then now later by like for from than perhaps maybe yet so
    because although though however meanwhile since after before yesterday how why
    afterward afterwards recently
""")
"""They may open a holder's phrase, and are left out of its name."""
LINKS = _words("of at from for in on with to and by the")
AUXILIARIES = _words("be been being is are was were has have had")
PARTICLES = _words("de van von der da di bin al la le")
"""They may stand before a surname."""

WOMEN = _words("""
    alice alison amanda amy ana angela ann anna anne barbara betty carol caroline catherine
    charlotte cheryl christina christine claire cynthia deborah debbie diana diane donna dorothy
    elizabeth ellen emily emma eva fiona hannah heather helen hillary jane janet jennifer jessica
    jill joan judith julia julie karen kate katherine kathleen katie laura lauren linda lisa louise
    lucy margaret maria marie mary megan melissa michelle nancy natalie nicola nicole olivia pamela
    patricia rachel rebecca ruth sally samantha sandra sara sarah sharon sophie stephanie susan
    theresa ursula victoria wendy
""")
MEN = _words("""
    adam alan andrew anthony ben benjamin bernie bill bob boris brian bruce carl carlos charles
    daniel dave david dennis donald douglas edward eric frank gary george greg harry henry ian jack
    jacob james jason jeff jeffrey jeremy jim joe john jonathan jose joseph josh juan keith kenneth
    kevin larry marco mark martin matt matthew michael mike mohammed nicholas nick patrick paul
    peter philip richard rick robert roger ronald scott sean simon stephen steve steven ted thomas
    tim timothy todd tom tony vladimir william
""")
GIVEN_NAMES = WOMEN | MEN
"""Common ones, so that "he" is not taken for Jane."""
