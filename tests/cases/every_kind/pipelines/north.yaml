use_blueprint: site
parameters: {site: north}
