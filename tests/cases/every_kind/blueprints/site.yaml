name: site
parameters: [{name: site, required: true}]
flowgroups:
  - pipeline: ingest
    flowgroup: "sales_%{site}"
    use_template: ingest
    template_parameters: {table: "sales_%{site}"}
