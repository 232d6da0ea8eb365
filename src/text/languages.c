/* Model-written lists: function words, and the verbs and adverbs that any story uses whatever it is
 * about. Single letters need no listing. */
#include "text/languages.h"

const language LANGUAGES[LANGUAGE_COUNT] = {
    {"English",
     "a an the this that these those some any no none each every either neither both all few many "
     "much more most less least other others another such same own several enough lot lots i me "
     "my mine myself we us our ours ourselves you your yours yourself yourselves he him his "
     "himself she her hers herself it its itself they them their theirs themselves one ones "
     "oneself who whom whose which what whatever whoever when whenever where wherever why how "
     "someone somebody something somewhere anyone anybody anything anywhere everyone everybody "
     "everything everywhere nobody nothing nowhere thing things am is are was were be been being "
     "have has had having do does did done doing can cannot could may might must shall should "
     "will would ought i'm i've i'd i'll you're you've you'd you'll he'd he'll she'd she'll it'd "
     "it'll we're we've we'd we'll they're they've they'd they'll isn't aren't wasn't weren't "
     "hasn't haven't hadn't don't doesn't didn't can't couldn't won't wouldn't shouldn't mustn't "
     "ain't could've would've should've im ive dont doesnt didnt isnt wasnt cant couldnt wouldnt "
     "thats youre about above across after against along among around as at before behind below "
     "beside between beyond by despite down during except for from in inside into near of off on "
     "onto out outside over per since than through throughout till to toward towards under until "
     "up upon via with within without and or but nor so yet if because although though while "
     "whilst whereas whether unless not yes very too also just only even still already again ever "
     "never always often sometimes usually once then now here there thus therefore however else "
     "quite rather really almost actually maybe perhaps away back ago well etc oh ok okay get "
     "gets got gotten getting go goes went gone going come comes came make makes made making say "
     "says said let like take took taken put feel feels felt feeling"},
    {"German",
     "der die das den dem des ein eine einen einem einer eines kein keine keinen keinem keiner "
     "ich mich mir du dich dir er ihn ihm sie ihr ihnen es wir uns euch sich man mein meine "
     "meinen meinem meiner meines dein deine deinen deinem deiner sein seine seinen seinem seiner "
     "seines ihre ihren ihrem ihrer ihres unser unsere unseren unserem unserer dies diese dieser "
     "diesen diesem dieses jede jeder jeden jedem jedes alle allen alles andere anderen anderer "
     "etwas nichts jemand jemanden jemandem niemand viel viele vielen mehr einige paar selbst wer "
     "was wie wo wann warum welche welcher welches bin bist ist sind seid war warst waren wäre "
     "gewesen habe hab hast hat haben hatte hatten hätte gehabt werde wird werden wurde wurden "
     "würde worden kann können konnte konnten könnte muss müssen musste mussten soll sollte will "
     "wollen wollte darf durfte ab an am ans auf aus bei beim bis durch für gegen hinter in im "
     "ins mit nach neben ohne seit über um unter von vom vor während wegen zu zum zur zwischen "
     "und oder aber denn sondern als dass daß weil wenn ob obwohl nachdem bevor damit da nicht ja "
     "nein sehr auch nur noch schon wieder immer nie oft dann nun jetzt hier dort so doch mal "
     "einmal ganz gar fast einfach gerade eigentlich wirklich dabei dafür daran darauf darüber "
     "davon dazu ging gehen geht gegangen kam kommen kommt gekommen machen macht machte gemacht "
     "sagte sagen gesagt gab gibt bekam bekommen ließ lassen fühle fühlte fühlt fühlen gefühlt "
     "empfand empfinde"},
    {"French",
     "le la les un une des du de au aux ce cet cette ces ça cela ceci celui celle je me moi tu te "
     "toi il elle on nous vous ils elles se lui leur leurs eux en mon ma mes ton ta tes son sa "
     "ses notre nos votre vos qui que quoi dont où quel quelle tout toute tous toutes autre "
     "autres même rien quelque quelqu'un chaque suis es est sommes êtes sont étais était étaient "
     "été être sera serait ai as avons avez ont avais avait avaient eu avoir peut peux pouvais pu "
     "dois doit dû j'ai j'avais j'étais c'est c'était n'ai n'est n'a n'était n'avait m'a m'ont "
     "s'est qu'il qu'elle qu'on d'un d'une d'être l'ai l'a lorsqu'il dans par pour sur sous avec "
     "sans chez vers entre depuis pendant avant après contre et ou mais donc ni car si quand "
     "lorsque parce comme alors ne pas plus jamais très trop bien aussi encore déjà toujours ici "
     "là peu beaucoup oui non fait faire dit dire vais va aller senti sentie ressenti"},
    {"Spanish",
     "el la los las lo un una unos unas al del este esta esto estos estas ese esa eso esos esas "
     "yo me mí tú te ti él ella ellos ellas le les se nos nosotros usted mi mis tu tus su sus "
     "nuestro nuestra que qué quien cual donde cómo todo toda todos todas otro otra otros mismo "
     "algo alguien nada nadie cada mucho mucha muchos poco soy eres es somos son era eran fui fue "
     "fueron ser sido estoy está están estaba estaban estar he has ha hemos han había habían hay "
     "haber tengo tiene tenía tuve tener puedo puede podía pude de en con sin por para sobre "
     "entre hasta desde hacia durante antes después ni pero sino porque cuando como si aunque "
     "mientras pues no sí muy más menos tan ya también solo siempre nunca aquí allí así bien "
     "hacer hace hizo dijo ir iba voy va sentí siento"},
    {"Portuguese",
     "os as um uma uns umas ao aos do da dos das no na nos nas num numa pelo pela este esta isto "
     "esse essa isso aquele aquela eu me mim tu te você ele ela eles elas lhe se nós meu minha "
     "meus minhas seu sua seus suas dele dela nosso nossa que quem qual onde tudo todo toda todos "
     "todas outro outra mesmo algo alguém nada ninguém cada muito muita pouco sou são era eram "
     "fui foi foram ser sido estou está estão estava estar tenho tem tinha tive ter há havia "
     "posso pode de em com sem por para pra sobre entre até desde durante antes depois ou mas nem "
     "porque quando como pois enquanto não sim mais menos tão já também só ainda sempre nunca "
     "aqui lá assim bem fazer faz fez disse ir vou vai senti sinto"},
    {"Italian",
     "il lo la gli le un uno una del dello della dei degli delle al allo alla ai agli alle dal "
     "dalla dai nel nella nei nelle sul sulla questo questa questi quello quella io mi me tu ti "
     "te lui lei noi ci voi vi loro si ne mio mia miei mie tuo tua suo sua suoi sue nostro nostra "
     "che chi cui quale dove cosa tutto tutta tutti altro altra stesso qualcosa qualcuno niente "
     "nessuno ogni molto poco sono sei siamo ero era erano fu stato stata essere ho hai ha "
     "abbiamo hanno avevo aveva avuto avere posso può c'è c'era di da in con su per tra fra senza "
     "durante prima dopo ed ad ma però perché quando come se mentre non sì più meno così già "
     "anche solo ancora sempre mai qui poi bene fare fa fatto detto sentito sentita provato"},
    {"Dutch",
     "de het een geen dit dat deze die ik me mij je jij jou hij hem zij ze haar wij we ons jullie "
     "hen hun zich men mijn jouw zijn onze wie wat waar hoe welke alle alles elke andere iets "
     "niets iemand niemand veel meer zelf ben bent is was waren geweest heb hebt heeft hebben had "
     "hadden gehad word wordt worden werd werden kan kunnen kon moet moeten moest zal zou wil "
     "wilde aan bij door in met na naar om onder op over tegen tijdens tot uit van voor zonder te "
     "en of maar want dus als toen omdat terwijl dan niet ja nee wel heel erg ook nog al weer "
     "altijd nooit nu hier daar er zo toch even ga gaan ging kwam komen doen deed zei voel voelde"},
    {"Swedish",
     "en ett den det de denna detta dessa jag mig du dig han honom hon henne vi oss ni dem sig "
     "man min mitt mina din ditt sin sitt sina hans hennes vår deras som vad vem var hur vilken "
     "alla allt andra någon något några ingen inget mycket mer själv är vara varit har hade ha "
     "haft blir blev bli kan kunde måste ska skulle vill ville av efter från för genom hos med "
     "mot om på till under upp ut utan vid över att och eller men när eftersom medan än inte ja "
     "nej så också bara redan igen alltid aldrig nu då här där ju får fick gick kom göra gjorde "
     "sa känner kände"},
    {"Danish or Norwegian",
     "en et ei den det de denne dette disse jeg mig meg du dig deg han ham hun hende henne vi os "
     "oss dem sig seg man min mit mitt mine din sin sit sitt sine hans hendes hennes vores vår "
     "deres som hvad hva hvem hvor hvordan alle alt andre nogen noen noget noe ingen meget mye "
     "mere mer selv er var være været vært har havde hadde have ha bliver blir blev ble kan kunne "
     "må måtte skal skulle vil ville af av efter etter fra for hos med mod mot om på til under op "
     "opp ud ut uden uten ved over at og eller men når da fordi hvis ikke ja nej nei så også bare "
     "kun igen igjen altid alltid aldrig aldri nu nå her der fik fikk gik gikk kom følte"},
    {"Polish",
     "ja mnie mi mną ty cię ci on go mu jego ona ją jej ono my nas nam wy oni ich im się sobie "
     "siebie mój moja moje mojego mojej moim moją swój swoje swoją nasz ten ta to te tego tej tym "
     "tych który która które którego której kto co gdzie jak coś ktoś nic nikt wszystko wszyscy "
     "każdy jestem jest są był była było byli byłem byłam być będzie mam ma miał miała miałem "
     "miałam może mogę do na od po pod przed przez przy za ze bez dla nad podczas oraz albo lub "
     "ale bo że żeby aby gdy kiedy ponieważ jeśli czy niż więc nie tak bardzo też także tylko już "
     "jeszcze zawsze nigdy teraz wtedy tu tam czułem czułam poczułem poczułam"},
    {"Russian",
     "меня мне мной ты тебя тебе он его ему им она её ее ей оно мы нас нам вы вас вам они их них "
     "него нее ней нем себя себе мой моя моё мое мои моего моей мою свой свою свои своей наш этот "
     "эта это эти этого этой этом тот та то те того том который которая которые кто что где как "
     "какой весь вся всё все всех сам ничего никто был была было были быть будет есть может могу "
     "мог надо во на со из от до по за под над при про для без об после перед через но или да "
     "если когда потому чтобы чем хотя не ни нет бы же ли вот так очень тоже также только уже ещё "
     "еще даже всегда никогда теперь тогда потом здесь тут там сказал чувствовал чувствовала "
     "почувствовал почувствовала"},
    {"Turkish",
     "bir bu şu bunu bunun buna onu onun ona ben beni bana benim sen seni sana senin biz bizi "
     "bize bizim siz onlar kendi kendimi kim ne neden nasıl nerede hangi her hiç bazı bütün tüm "
     "şey biri başka çok az daha en ve veya ya ama fakat ancak çünkü eğer ki de da ile için gibi "
     "kadar göre sonra önce zaman diye mi mı mu mü değil evet hayır var yok bile sadece hep yine "
     "artık şimdi böyle öyle olan olarak oldu olduğu olduğunu olduğunda oldum olmak idi ise etti "
     "ettim dedi hissettim"},
    {"Indonesian",
     "saya aku kamu anda dia ia kami kita mereka ini itu yang apa siapa mana bagaimana semua "
     "setiap lain sesuatu seseorang seorang sebuah para banyak lebih sendiri adalah ialah ada "
     "menjadi akan sudah telah sedang belum pernah bisa dapat harus mau ingin di ke dari pada "
     "kepada dalam dengan untuk oleh tentang tanpa sampai setelah sebelum dan atau tetapi tapi "
     "namun karena ketika saat jika kalau bahwa agar sehingga seperti sebagai tidak tak bukan ya "
     "sangat sekali juga hanya saja masih lagi selalu lalu pun merasa"},
};
