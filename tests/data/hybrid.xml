<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" allowed_cpuset="0xf" allowed_nodeset="0x1" cpuset="0xf" complete_cpuset="0xf" nodeset="0x1" complete_nodeset="0x1" gp_index="1">
    <info name="CPUModel" value="A made-up hybrid without L3"/>
    <object type="NUMANode" os_index="0" local_memory="8589934592" cpuset="0xf" complete_cpuset="0xf" nodeset="0x1" complete_nodeset="0x1" gp_index="2"/>
    <object type="L2Cache" cache_size="1310720" depth="2" cache_linesize="128" cache_associativity="10" cache_type="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1" gp_index="3">
      <object type="L1Cache" cache_size="49152" depth="1" cache_linesize="128" cache_associativity="12" cache_type="1" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1" gp_index="4">
        <object type="Core" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1" gp_index="5">
          <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1" gp_index="6"/>
        </object>
      </object>
    </object>
    <object type="L2Cache" cache_size="1310720" depth="2" cache_linesize="128" cache_associativity="10" cache_type="0" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1" gp_index="7">
      <object type="L1Cache" cache_size="49152" depth="1" cache_linesize="128" cache_associativity="12" cache_type="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1" gp_index="8">
        <object type="Core" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1" gp_index="9">
          <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1" gp_index="10"/>
        </object>
      </object>
    </object>
    <object type="L2Cache" cache_size="2097152" depth="2" cache_linesize="128" cache_associativity="0" cache_type="0" cpuset="0xc" complete_cpuset="0xc" nodeset="0x1" complete_nodeset="0x1" gp_index="11">
      <object type="L1Cache" cache_size="32768" depth="1" cache_linesize="128" cache_associativity="8" cache_type="1" cpuset="0x4" complete_cpuset="0x4" nodeset="0x1" complete_nodeset="0x1" gp_index="12">
        <object type="Core" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x1" complete_nodeset="0x1" gp_index="13">
          <object type="PU" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x1" complete_nodeset="0x1" gp_index="14"/>
        </object>
      </object>
      <object type="L1Cache" cache_size="32768" depth="1" cache_linesize="128" cache_associativity="8" cache_type="1" cpuset="0x8" complete_cpuset="0x8" nodeset="0x1" complete_nodeset="0x1" gp_index="15">
        <object type="Core" os_index="3" cpuset="0x8" complete_cpuset="0x8" nodeset="0x1" complete_nodeset="0x1" gp_index="16">
          <object type="PU" os_index="3" cpuset="0x8" complete_cpuset="0x8" nodeset="0x1" complete_nodeset="0x1" gp_index="17"/>
        </object>
      </object>
    </object>
  </object>
  <cpukind cpuset="0xc" forced_efficiency="0">
    <info name="CoreType" value="IntelAtom"/>
  </cpukind>
  <cpukind cpuset="0x3" forced_efficiency="1">
    <info name="CoreType" value="IntelCore"/>
  </cpukind>
</topology>
