# What `sgg-ros data fetch` gets. Each address names a commit.
virtualhome:
  credit: VirtualHome (Puig et al., CVPR 2018), MIT licence
  folder: virtualhome
  url: https://raw.githubusercontent.com/xavierpuigf/virtualhome/751ef093e9f765d145f8e7450cabf73f28ae80af/example_graphs
  sha256:
    TestScene1_graph.json: 88373abc68561916f05182fda7de66bf8d11fdb4e80a4ee1f80abaf43925340a
    TestScene2_graph.json: a4f3e295df0b3d55523152396efd766cb2786c00f8db30dfa032397267a63a42
    TestScene3_graph.json: be3768f477a03af97a6ce3c8960e56b30dfe94c486b84ac33b5f93abd7dde83c
    TestScene4_graph.json: e7def025786eec790bcbaa3fb18f62e1e4b7503e0889b002f62647b5473a8818
office:
  credit: Building-Wide Intelligence project, UT Austin, BSD licence
  folder: maps/office
  url: https://raw.githubusercontent.com/utexas-bwi/bwi_common/8c69b1966b9dce939f3d768622515251416c8a72/utexas_gdc/maps/real/3ne
  sha256:
    3ne.yaml: a51dbae736a4bff7eb7fdf17451e02fa1b82061ad28b4b6f3369682a51c2ae45
    3ne.pgm: 88024cca5f9d3214bf8f7d01d20c2df3ac66c9609af35ac1b900e3533fe06c1f
    doors.yaml: 1550992a897d5ca715a02aa00da1ed85d75dd435da376a76b47a7f692c756633
    locations.yaml: 306d9fffe6c9cd143c2d823b23e4ad9d494b799d47832d01517470e915351ad4
    locations.pgm: 910b3191abf2a85dcf3722f5cc14c872337bea37b6cfc11002b92e66815faab5
procthor:
  credit: ProcTHOR (Allen Institute for AI), Apache-2.0
  folder: procthor
  url: https://raw.githubusercontent.com/allenai/procthor/53d5bd4c8c96a699e6a615dc390abb670cc9d353/procthor/databases
  sha256:
    placement-annotations.json: 928d6908140abbbae0cede1052c10a0062e3750d08b8cc1cda36ebcbab320a6d
    receptacles.json: 1dc97d377d7c324ded155443d00d4a938018178959dfa4437d1aa78dfdcd34ac
vrd:
  credit: Lu, Krishna, Bernstein and Fei-Fei (ECCV 2016); no licence stated, citation asked
  folder: vrd
  url: https://raw.githubusercontent.com/StanfordVL/ReferringRelationships/6dec7aa44afbd33b53010435edec5add7c01c015/data/VRD
  sha256:
    annotations_train.json: 2e7404157ffc2022fb7230baf2ffd453d5a4dc5875cd5adbc688002a7d401d6c
    annotations_test.json: f3dc50010f4d3149ccc79a568c89ad46a617c9cb2c7f773d7ac0aed163eaf9c9
    objects.json: 1c57d1730f9991ec8e11ee6dd42e05cb1497ced2126bb93feda91dd4fe627ef3
    predicates.json: b16fc9f3ec075d0deb72cbaf251fdb39b9bc200624b8e51122f1c6e1b886287a
    train_image_metadata.json: f41ad05096683338f05482046e1a74f001053a3e3bbff83214ef6bb456da5578
    test_image_metadata.json: 5559948643a3b6b5e81ddcca798075999ccefc2cd8c96fcb8443dd9d17977686
3dssg:
  credit: 3DSSG (Wald et al., 2020); no licence stated
  folder: 3dssg
  url: https://raw.githubusercontent.com/wz7in/CVPR2023-VLSAT/df4a9b8499279c99a687c491028f47f615e15081/data/3DSSG_subset
  sha256:
    classes.txt: 5624c870092c00f35ecf0323212313e6a8af8cf79c184c554bd68af70a4e4dfd
    relationships.txt: 1c0bc54f29155c7be672ff99405ff05c6704ab5d1bab401eda0833cfd9881c7e
    relationships_validation.json: a3b96637df20dac27f03f631bee9db409f4b22f65ec6205ff007ced73e52911e
