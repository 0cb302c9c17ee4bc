bundle: {name: every_kind}
include: [resources/*.yml, resources/lhp/*.yml]
targets: {dev: {default: true}, prod: {}}
